"""The `[lab]` table of `bots.toml`, and the `BOTS_LAB_` variables."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

import phonenumbers
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode

from bots import read_settings

_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")
_MOST_ANSWERS = 15
_NO_SUCH_KEY = "there is no such key. A general setting goes above the file's first [table]"

Column = Literal[
    "id",
    "name",
    "first_name",
    "middle_name",
    "last_name",
    "phone",
    "date_of_birth",
    "test",
    "status",
    "preparation",
    "site",
    "ordered",
    "appointment",
    "appointment_time",
]
DateOrder = Literal["dmy", "mdy"]
CardDetail = Literal["reference", "masked", "full"]


def _worded(value: object) -> object:
    """Plain text stands for every language."""
    if isinstance(value, dict):
        for tag in value:
            if tag and not _LANGUAGE.fullmatch(str(tag)):
                raise ValueError(f'{tag!r} is not a language. Write, for example, es = "..."')
        return {str(tag).lower().replace("_", "-"): text for tag, text in value.items()}
    if not isinstance(value, str):
        raise ValueError('write a text in quotes, or one for each language: { en = "", es = "" }')
    return {"": value}


def _listed(value: object) -> object:
    """A list, JSON, or text with commas. Codes are often written as bare numbers."""
    if isinstance(value, str):
        value = json.loads(value) if value.lstrip().startswith("[") else value.split(",")
    items = value if isinstance(value, list | tuple) else [value]
    texts = [str(item).strip() if type(item) in (int, str) else item for item in items]
    return [text for text in texts if text != ""]


Wording = Annotated[dict[str, str], BeforeValidator(_worded)]
"""One of the lab's own texts, by language."""
Listed = Annotated[list[str], BeforeValidator(_listed)]


def in_language(wording: Mapping[str, str], language: str) -> str:
    """The text in that language, or else the first that the lab wrote."""
    choices = [wording.get(language), wording.get(language.partition("-")[0]), *wording.values()]
    return next(filter(None, choices), "").strip()


class Answer(BaseModel, extra="forbid"):
    text: Wording
    label: Wording = {}
    words: Listed = []

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, value: object) -> object:
        """The text, or its languages, may be written with no `text` key."""
        if not isinstance(value, dict):
            return {"text": value}
        if "text" in value:
            return value
        own = {key: value[key] for key in ("label", "words") if key in value}
        return own | {"text": {key: text for key, text in value.items() if key not in own}}

    @field_validator("text")
    @classmethod
    def _not_empty(cls, text: dict[str, str]) -> dict[str, str]:
        if not in_language(text, ""):
            raise ValueError("an answer needs a text")
        return text


class Site(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    name: str = ""
    also: Listed = []  # other spellings in the records
    address: Wording = {}
    hours: Wording = {}
    channel: str = ""
    approvers: Listed = []
    staff_hours: str = ""

    @model_validator(mode="after")
    def _has_a_channel(self) -> Self:
        if (self.approvers or self.staff_hours) and not self.channel:
            raise ValueError("a site with its own approvers or staff_hours needs its own channel")
        return self


class LabSettings(BaseSettings, env_prefix="BOTS_LAB_", allow_inf_nan=False):
    """Times are in seconds."""

    records: str | None = None
    fhir_token: SecretStr | None = None
    fhir_client_id: str | None = None
    fhir_client_secret: SecretStr | None = None
    fhir_key_file: str | None = None
    fhir_key_id: str | None = None
    fhir_token_url: str | None = None
    fhir_scope: str = "system/Patient.read system/ServiceRequest.read"
    categories: Annotated[Listed, NoDecode] = []
    region: str = "US"
    encoding: str | None = None
    date_order: DateOrder | None = None
    require_date_of_birth: bool = False
    require_own_contact: bool = False
    allow_other_contact: bool = False
    withhold: Annotated[Listed, NoDecode] = []
    withhold_from_minors: Annotated[Listed | None, NoDecode] = None  # unset, the usual tests
    max_order_days: int | None = Field(None, ge=0)  # unset, two years; 0 is no limit
    adult_at: int = Field(18, ge=0)
    release_at_once: bool = False
    remember_days: float = Field(0, ge=0)
    reminders: bool = False
    remind_before: float = Field(86400, gt=0, le=30 * 86400)
    results_notice: bool = False
    card: CardDetail = "masked"
    order_forms: bool = False
    verbatim: bool = False
    follow_up_for: float = Field(3600, ge=0)
    lock_for: float = Field(900, gt=0)
    stale_after: float = Field(86400, gt=0)
    max_megabytes: float = Field(200, gt=0)
    columns: dict[Column, str] = {}
    statuses: dict[str, Literal["open", "closed", "ready"]] = {}
    preparation: dict[str, Wording] = {}
    answers: dict[str, Answer] = {}
    sites: dict[str, Site] = {}

    @field_validator("answers", "preparation", "sites", mode="wrap")
    @classmethod
    def _name_the_entry(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
            why = problem["msg"].removeprefix("Value error, ")
            why = _NO_SUCH_KEY if problem["type"] == "extra_forbidden" else why
            where = ".".join(map(str, problem["loc"]))
            raise ValueError(f"{where}: {why}" if where else why) from None

    @field_validator("sites")
    @classmethod
    def _linkable(cls, sites: dict[str, Site]) -> dict[str, Site]:
        for key in sites:
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", key):
                raise ValueError(
                    f"{key!r} cannot be part of a link. Use up to 40 letters, digits, _ and -, "
                    'as in [lab.sites.north], and put name = "..." under it'
                )
        staffing: dict[str, tuple[set[str], str]] = {}
        for site in sites.values():
            own = (set(site.approvers), site.staff_hours)
            if staffing.setdefault(site.channel, own) != own:
                raise ValueError(
                    f"the sites that share {site.channel} need the same approvers and staff_hours"
                )
        if len({key.lower().replace("-", "_") for key in sites}) < len(sites):
            raise ValueError("two sites have the same key, but for case or _ and -. Rename one")
        return sites

    @field_validator("answers")
    @classmethod
    def _fit_a_menu(cls, answers: dict[str, Answer]) -> dict[str, Answer]:
        if len(answers) > _MOST_ANSWERS:
            raise ValueError(f"the menu has room for {_MOST_ANSWERS} answers. Join some")
        return answers

    @field_validator("release_at_once")
    @classmethod
    def _has_a_date_to_match(cls, on: bool, info: ValidationInfo) -> bool:
        if on and not info.data.get("require_date_of_birth"):
            raise ValueError("it needs a date of birth, so set require_date_of_birth = true too")
        return on

    @field_validator("order_forms")
    @classmethod
    def _staff_may_see_names(cls, on: bool, info: ValidationInfo) -> bool:
        if on and info.data.get("card") == "reference":
            raise ValueError(
                'a form shows staff a name and tests, which card = "reference" keeps from them. '
                "Change one of the two"
            )
        return on

    @field_validator("fhir_key_file")
    @classmethod
    def _not_the_key(cls, path: str | None) -> str | None:
        if path and "-----BEGIN" in path:
            raise ValueError("give the path of the key's file, since the key itself is a secret")
        return path

    @field_validator("region")
    @classmethod
    def _known_region(cls, region: str) -> str:
        if region.upper() not in phonenumbers.SUPPORTED_REGIONS:
            raise ValueError("use a two-letter country code, such as US, GB or IN")
        return region.upper()

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("use an encoding's name, such as cp1250 or shift_jis") from None
        return encoding


def read_lab_settings() -> LabSettings:
    return read_settings(LabSettings, "lab")


TABLE = LabSettings
"""What `bots doctor` knows as this bot's settings, even while another bot is served."""
