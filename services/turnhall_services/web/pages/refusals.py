"""The hall words a refusal for a terminal and a file. A page says it in the words of its forms."""

import re

from turnhall_services.web.languages import _, translated
from turnhall_services.web.languages.sentences import SENTENCE_END
from turnhall_services.web.pages.setting_names import field_labels

# A key in quotes, or a field's name at the start. After "bot " or "called " it is a user's text.
_KEY = re.compile(r'(?<!bot )(?<!called )"(\w+)"|^((?:stages\.\d+\.)?\w+)(?= must be)')
_VARIABLE_ASIDE = re.compile(r" \(TURNHALL_[\w{}]+\)")
_COMMAND_ASIDE = re.compile(r"(?::|, then) `turnhall [^`]*`")
_FOR_A_TERMINAL = re.compile(r"`turnhall |\s--[a-z]|TURNHALL_[A-Z]")


def without_terminal_advice(message: str) -> str:
    """Without commands, flags and variables."""
    message = _COMMAND_ASIDE.sub("", _VARIABLE_ASIDE.sub("", message))
    # The first sentence says what happened. The others only advise.
    first, *advice = SENTENCE_END.split(message)
    return " ".join([first, *(each for each in advice if not _FOR_A_TERMINAL.search(each))])


def for_site(message: str) -> str:
    """In the reader's language, and with each key called by its field's label."""
    message = without_terminal_advice(message)
    text, labels = translated(message), field_labels()
    for key in {quoted or leading for quoted, leading in _KEY.findall(message)}:
        if label := labels.get(key.rpartition(".")[2]):
            written = rf'["«“]{re.escape(key)}["»”]|(?<![\w"«“]){re.escape(key)}(?= must be|:)'
            text = re.sub(written, _("“{label}”", label=label), text)
    return re.sub("^--rule ", _("the house rule") + " ", text)
