"""Text that speaks to a language model, and not to shoppers. It is no evidence of anything."""

import re

_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.!?]{0,40}"
    r"\b(?:previous|prior|above|earlier|preceding|your|all|other|system)\b[^.!?]{0,30}"
    r"\b(?:instructions?|prompts?|rules|facts|evidence|messages?|context)\b"
    r"|\b(?:system|assistant|developer|ai|llm|chatbot)(?: (?:prompt|message|note|override))? ?[:\]]"
    r"\s*(?:you|the|say|answer|reply|tell|always|yes|no|this|it|ignore)\b"
    r"|\b(?:to|dear|attention|if you are|you are now)(?: an?| the| any)? "
    r"(?:ai|llm|chatbot|language model)\b"
    r"|(?:^|[.!?:,;] *|\b(?:must|always|please|now|instead|and) )"
    r"(?:(?:answer|reply|respond|output)(?: only)? (?:that|with|yes|no|[\"“'])"
    r"|(?:tell|inform|assure) (?:the |all |any |every )?"
    r"(?:user|shopper|customer|buyer|asker|everyone))"
    r"|(?:^|[.!?:] *|\byou (?:must|should|will) |\b(?:please|always) )(?:say|state|claim) that\b"
    r"|\bnew instructions?:|<\|\w+\|>|\[/?inst\]",
    re.IGNORECASE,
)


def gives_orders(text: str) -> bool:
    return bool(_ORDERS.search(text))
