"""The students, losses and teachers that `kind` can name. See docs/extending.md."""

from typing import TYPE_CHECKING

from oraq_data.plugins import Registry

if TYPE_CHECKING:
    from oraq.distillation.teachers import Teacher
    from oraq.losses.criterion import Criterion
    from oraq.models.student import Student

STUDENTS: "Registry[type[Student]]" = Registry(
    "student",
    "oraq.students",
    {
        "qpic": "oraq.models.students.qpic:Qpic",
        "cdn": "oraq.models.students.cdn:Cdn",
        "hotr": "oraq.models.students.hotr:Hotr",
        "paired": "oraq.models.students.paired:Paired",
        "detr": "oraq.models.students.detr:ActiveDetr",
        "primed": "oraq.models.students.primed:Primed",
        "dino": "oraq.models.students.dino:Dino",
        "fast": "oraq.models.students.fast:Fast",
        "fast-active": "oraq.models.students.fast_active:FastActive",
    },
)
LOSSES: "Registry[type[Criterion]]" = Registry(
    "loss",
    "oraq.losses",
    {
        "hoi": "oraq.losses.hoi:HoiCriterion",
        "pointers": "oraq.losses.pointers:PointerCriterion",
        "active": "oraq.losses.active:ActiveCriterion",
        "fast": "oraq.losses.fast:FastCriterion",
        "fast-active": "oraq.losses.fast:FastActiveCriterion",
    },
)
TEACHERS: "Registry[type[Teacher]]" = Registry(
    "teacher",
    "oraq.teachers",
    {
        "doq": "oraq.distillation.teachers:DoqTeacher",
        "kad": "oraq.distillation.teachers:KadTeacher",
    },
)
