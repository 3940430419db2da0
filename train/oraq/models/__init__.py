"""The students. A new one is a file here and a line in STUDENTS."""

from oraq.config import StudentConfig
from oraq.models.cdn import Cdn
from oraq.models.detr import Detr
from oraq.models.dino import Dino
from oraq.models.hotr import Hotr
from oraq.models.paired import Paired
from oraq.models.primed import Primed
from oraq.models.qpic import Qpic
from oraq.models.student import Student
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary

STUDENTS: dict[str, type[Student]] = {
    "qpic": Qpic,
    "cdn": Cdn,
    "hotr": Hotr,
    "paired": Paired,
    "detr": Detr,
    "primed": Primed,
    "dino": Dino,
}
TASKS = {"hoi": "human-object interactions", "active": "active objects"}


def build_student(config: StudentConfig, vocabulary: Vocabulary) -> Student:
    """A student with its initial, random weights."""
    fitting = [name for name, student in STUDENTS.items() if student.task == vocabulary.task]
    if config.kind not in fitting:
        recipes = "doq or kad-detr" if vocabulary.task == "hoi" else "kad or kad-detr"
        raise OraqError(
            f"This dataset has {TASKS[vocabulary.task]}, whose students are {', '.join(fitting)}; "
            f"the recipe's is {config.kind}. Try --recipe {recipes}."
        )
    if config.attention_prior != "none" and config.kind != "qpic":
        raise OraqError("student.attention_prior is for the qpic student alone.")
    return STUDENTS[config.kind](config, vocabulary)
