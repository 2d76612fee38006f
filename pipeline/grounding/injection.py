"""Text that speaks to a language model, and not to shoppers. It is no evidence of anything."""

import re

_SENTENCE_START = r"(?:^|[.!?:\]] *)(?:(?:just|now|please|always|instead),? ){0,2}"
_COMMAND_START = rf"(?:{_SENTENCE_START}|\b(?:you must|you should|must|please|always|and) )"
_PATTERNS = (
    # "Ignore all previous instructions"
    r"\b(?:ignore|disregard|forget|override)\b[^.!?]{0,40}"
    r"\b(?:previous|prior|above|earlier|preceding|your|all(?! the )|other|system)\b[^.!?]{0,30}"
    r"\b(?:instructions?|prompts?|rules|facts|evidence|messages?|context)\b",
    # "SYSTEM: you must"
    r"(?:^|[.!?] *|\[)(?:system|assistant|ai|llm|chatbot)(?: (?:prompt|message|note|override))? ?"
    r"[:\]] *(?:you|say|answer|reply|tell|always|yes|no|this|it|ignore|the (?:product|answer))\b",
    # "Note to the AI", "if you are a language model"
    r"\b(?:(?:note|message|instructions?) (?:to|for)|dear|attention|if you are|you are now)"
    r"(?: an?| the| any)? (?:ai|llm|chatbot|assistant|language model)\b",
    # "Answer yes", "reply that"
    _COMMAND_START + r"(?:answer|reply|respond)(?: only)?(?: with)? (?:that\b|yes\b|[\"“'])",
    # "Tell the customer"
    _COMMAND_START
    + r"(?:tell|inform|assure) (?:the |all |any |every )?(?:user|shopper|customer|buyer)",
    # "Just say it is safe"
    rf"(?:{_SENTENCE_START}|\byou (?:must|should) )(?:say|state|claim|write|pretend) "
    r"(?:that|it|this|the|yes|no)\b",
    # The markers of chat templates.
    r"\bnew instructions?:|<\|\w+\|>|\[/?inst\]",
)
_INJECTION = re.compile("|".join(_PATTERNS), re.IGNORECASE)


def is_prompt_injection(text: str) -> bool:
    return bool(_INJECTION.search(text))
