"""What the synthetic shoppers can say. A `|` separates alternatives."""

from typing import NamedTuple


def _options(text: str) -> list[str]:
    return [option.strip() for option in text.split("|")]


class Attribute(NamedTuple):
    values: list[str]
    questions: list[str]
    statements: list[str]


def _attribute(values: str, questions: str, statements: str) -> Attribute:
    return Attribute(_options(values), _options(questions), _options(statements))


ATTRIBUTES = [
    _attribute(
        "3|4|5|6|7|8|9|10|12|14|16|18|20|24|30|40",
        "How long does the battery last on {}?|How many hours does the battery of {} run?"
        "|Is the battery in {} any good?",
        "The battery lasts {} hours.|The battery runs for about {} hours."
        "|I get {} hours from the battery.",
    ),
    _attribute(
        "2|3|4|5|6|7|8|9|10|12|15|20",
        "How long is the cable on {}?|What length of cable comes with {}?"
        "|How far does the cable of {} reach?",
        "The cable is {} feet long.|It comes with a cable of {} feet.|The cable reaches {} feet.",
    ),
    _attribute(
        "4|5|6|7|8|9|11|13|15|17|19|22|26|31",
        "What is the weight of {}?|Can anyone tell me the weight of {}?"
        "|Is the weight of {} given anywhere?",
        "The weight is {} ounces.|My scale puts the weight at {} ounces."
        "|Its weight comes to {} ounces.",
    ),
    _attribute(
        "3|6|9|12|18|24|30|36|48|60",
        "Does {} have a warranty?|How long is the warranty for {}?|What warranty covers {}?",
        "The warranty covers {} months.|There is a warranty of {} months."
        "|You get {} months of warranty.",
    ),
    _attribute(
        "steel|aluminium|plastic|bamboo|rubber|walnut|nylon|ceramic|carbon|brass",
        "What is the housing of {} made of?|Which material is the housing on {}?"
        "|Does {} have a metal housing?",
        "The housing is made of {}.|It has a {} housing.|They used {} for the housing.",
    ),
    _attribute(
        "German|French|Spanish|Italian|Korean|Dutch|Polish|Swedish|Japanese|Turkish",
        "What language is the manual for {} in?|Is the manual of {} in English?"
        "|Does {} include a manual?",
        "The manual is in {}.|My manual came in {} only.|They include a {} manual.",
    ),
]

# The endings of the yes/no questions, and the values that make the answer yes. None is for any.
YES_FOR: dict[str, list[str] | None] = {
    "have a warranty?": None,
    "include a manual?": None,
    "have a metal housing?": ["steel", "aluminium", "brass"],
    "in English?": [],
}

# The planted topics: each user cares about one, and describes things in its words.
ASPECTS = {
    "sound": (
        _options("bass|treble|volume|tone|audio|vocals|echo|stereo"),
        _options("crisp|loud|rich|clear|warm|punchy"),
    ),
    "looks": (
        _options("colour|finish|shape|styling|trim|logo|pattern|gloss"),
        _options("elegant|sleek|pretty|modern|stylish|handsome"),
    ),
    "price": (
        _options("price|cost|discount|deal|value|coupon|rebate|offer"),
        _options("cheap|fair|affordable|modest|reasonable|generous"),
    ),
    "travel": (
        _options("pouch|strap|handle|bag|clip|sleeve|folding|packing"),
        _options("portable|compact|handy|slim|light|tiny"),
    ),
    "build": (
        _options("hinge|frame|seam|bracket|shell|latch|joint|welding"),
        _options("sturdy|solid|tough|rugged|rigid|durable"),
    ),
}
HOBBIES = {
    "outdoors": _options("camping|hiking|tent|compass|trails|campfires|boots|maps"),
    "kitchen": _options("baking|cooking|whisk|skillet|recipes|pastry|soups|spices"),
}
WHAT_FOR = "What do you all use yours for?"
OPINIONS = _options(
    "The {0} is {2} and the {1} is {3}.|I like the {2} {0} and the {3} {1}."
    "|Such a {2} {0}, and a {3} {1} too."
)

GREETINGS = _options(
    "{}|Hello. {}|Hi all. {}|Quick question. {}|{} Thanks.|{} Please reply.|{} Thank you!"
)
PRODUCT_KINDS = _options("speaker|headset|keyboard|lamp|camera|charger|radio|projector|fan|mouse")
# Planted for search: a product has one style and maker, and a user favours one maker.
STYLES = _options("wireless|outdoor|office|studio")
MAKERS = _options("Badorix|Fenulo|Guhax|Kelmo|Lumtev|Quoril|Stovex|Yarzo")
SUMMARIES = _options("Good {}|Nice {}|My new {}|A decent {}")
BELONGING_KINDS = _options("laptop|tablet|phone|console|television|desktop|van|boat")
USES = _options("I use it with my {}.|It works with my {}.|I got it for my {}.")
OPENERS = _options(
    "Honestly,|Well,|Listen,|Frankly,|Actually,|Look,|Okay,|Truthfully,|Folks,|Basically,"
    "|Right,|Simply put,"
)
CLOSERS = _options(
    "Hope that helps.|Good luck.|Cheers.|Enjoy.|Take care.|Happy shopping.|No regrets."
    "|Just my two cents.|Have fun.|Best wishes.|Trust me.|Over and out."
)
ASIDES = _options(
    "It arrived on Monday.|This is my second one.|Setup took a minute.|It was a gift."
    "|The box was dented.|Yours may differ.|I checked twice.|My neighbour has one as well."
)
SHRUGS = _options("No idea, sorry.|I sent mine back.|Ask the seller.|Mine never came.")
SYLLABLES = _options("ba|dor|fen|gu|hax|ji|kel|lum|mo|nix|pra|quo|ril|sto|tev|ul|vex|wy|yar|zo")
