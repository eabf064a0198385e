"""Nobody is given another's orders, and nobody true is shut out."""

from datetime import date

import pytest

from bots.lab import guessing
from bots.lab.likeness import differences
from bots.lab.names import read_name
from tests.bots.lab.clinic import INIT, OWN, PHONE, buttons, clinic, details, row

FATHER = row("1", "NOLAN, PAUL", "1950-01-20", "PSA")
SON = row("2", "NOLAN JR, PAUL", "1980-06-25", "Ferritin")
TEENAGER = f"{date.today().year - 16}-01-20"


@pytest.mark.parametrize(
    ("given", "recorded", "kinds"),
    [
        ("Helen Marie Stone", "STONE, HELEN", ["longer"]),
        ("Rosa Díaz Mena", "DIAZ, ROSA", ["longer"]),
        ("Luis Soto", "SOTO RUIZ, LUIS", ["shorter"]),
        ("Ana Cruz", "DE LA CRUZ VEGA, ANA", ["shorter"]),
        ("Иванов Пётр Ильич", "Пётр Иванов", ["longer"]),
        ("Carl Webb", "WEBB JR, CARL", ["suffix"]),
        ("Carl Webb Junior", "WEBB JR, CARL", ["suffix"]),
        ("Ana Cruz", "DE LA CRUZ, ANA", ["shorter"]),
        ("Dr. Carl Webb", "WEBB, CARL", ["title"]),
        ("Bob Webb", "WEBB, ROBERT", ["short_form"]),
        ("Helen Stoen", "STONE, HELEN", ["slip"]),
        ("Carl Webb Sr", "WEBB JR, CARL", None),
        ("Anna Helen Stone", "STONE, HELEN", None),
        ("Soto Ruiz", "SOTO RUIZ, LUIS", None),
        ("Rita and Sam Cole", "COLE, RITA", None),
        ("Hellen Stoen", "STONE, HELEN", None),
        ("Dan Stone", "STONE, ANN", None),
        ("Helen", "STONE, HELEN", None),
        ("王小名", "王小明", ["slip"]),
        ("王小明先生", "王小明", ["title"]),
        ("王大名", "王小明", None),
        ("王红", "王明", None),
        ("la señora Rosa Díaz", "DIAZ, ROSA", ["title"]),
        ("Паша Иванов", "Иванов Павел", ["short_form"]),
        ("Паша Ильич Иванов", "Иванов Павел Ильич", ["short_form"]),
        ("María del Pilar Soto", "SOTO, PILAR", ["longer"]),
        ("Пётр Иванов", "Иванов Павел", None),
        ("Андрей Жуков", "ZHUKOV, ANDREY", ["alphabet"]),
        ("Антон Жуков", "ZHUKOV, ANDREY", None),
    ],
)
def test_a_near_name_differs_only_in_the_usual_ways(given, recorded, kinds):
    assert differences(given, read_name(recorded)[0]) == kinds


@pytest.mark.parametrize(
    ("card", "shown"),
    [("full", "“Helen Marie Stone”, on record “Helen Stone”"), ("masked", "“Helen M. S.”")],
)
async def test_a_near_match_goes_to_staff_flagged_and_looks_like_a_match(card, shown):
    async with clinic(f'card = "{card}"', row(name="STONE, HELEN")) as chat:
        await chat.say("/start", user="other")
        exact = await chat.say(details("Helen Stone"), user="other")
        for _ in range(6):
            await chat.say("/start")
            near = await chat.say(details("Helen Marie Stone"))
        assert [text.replace("Marie ", "") for text in near] == exact
        assert "differs" in chat.cards[-1].title
        assert shown in chat.cards[-1].fields["Difference"]


@pytest.mark.parametrize(("born", "test"), [("25 June 1980", "Ferritin"), ("20 Jan 1950", "PSA")])
async def test_the_date_of_birth_tells_a_son_from_his_father(born, test):
    async with clinic("", FATHER, SON) as chat:
        assert "date of birth" in (await chat.say(details("Paul Nolan")))[-1]
        await chat.say(born)
        assert test in (await chat.press("Approve"))[0]


async def test_staff_decide_when_the_records_have_no_dates():
    async with clinic("", row("1", "NOLAN, PAUL", ""), SON) as chat:
        await chat.say(details("Paul Nolan"))
        assert "Approve" not in buttons(chat)
        assert "1, 2" in str(chat.cards[-1].fields)


@pytest.mark.parametrize("suffix", ["Jr", "Junior", "Jnr"])
async def test_a_suffix_that_was_typed_needs_no_more_questions(suffix):
    async with clinic("", FATHER, SON) as chat:
        await chat.say(details(f"Paul Nolan {suffix}"))
        assert chat.cards[-1].fields["Record"] == "2"


async def test_a_difference_that_masking_hides_is_not_shown_as_two_equal_names():
    async with clinic("", row(name="STONE, HELEN")) as chat:
        await chat.say(details("Helen Stome"))
        difference = chat.cards[-1].fields["Difference"]
        assert difference == "one letter, in a part of the name that this card hides"


async def test_a_parent_is_named_on_the_card_with_the_childs_age():
    async with clinic(INIT, row(name="DOE, TOM", born=TEENAGER)) as chat:
        await chat.say("It's for my son")
        assert "your own name" in (await chat.say(details("Tom Doe", TEENAGER)))[-1]
        await chat.say("I'm Mary Poe, his mother")
        said = (await chat.say("+12025550199", own_contact=True))[0]
        assert "isn't the number you typed" in said and "the record for Tom Doe" in said
        fields = chat.cards[-1].fields
        assert fields["Written by"] == "Mary P., for their child"
        assert fields["Age"] == "The patient is a minor"
        assert fields["Sender's own number"] == "…0199"
        assert "Lipid" in (await chat.press("Approve"))[0]


async def test_a_writer_who_gave_their_own_name_is_asked_who_is_being_tested():
    rows = row("1", "COLE, RITA", test="Ferritin"), row("2", "COLE, SAM", test="PSA")
    async with clinic("", *rows) as chat:
        await chat.say("My husband needs his tests")
        await chat.say(details("Rita Cole"))
        await chat.say("Rita Cole")
        assert "Approve" not in buttons(chat)
        await chat.press("Someone else")
        await chat.say(details("Sam Cole"))
        assert chat.cards[-1].fields["Written by"] == "Rita C., for their partner"
        assert "PSA" in (await chat.press("Approve"))[0]


@pytest.mark.parametrize(
    ("who", "record"), [("me", "1"), ("Rita Cole", "1"), (f"Sam Cole, {PHONE}", "2")]
)
async def test_a_message_that_names_two_people_reaches_no_card_unasked(who, record):
    async with clinic("", row("1", "COLE, RITA"), row("2", "COLE, SAM")) as chat:
        await chat.say(f"I'm Rita Cole, {PHONE}. My husband sent me.")
        assert "Approve" not in buttons(chat)
        await chat.say(who)
        assert chat.cards[-1].fields["Record"] == record


async def test_naming_another_patient_on_the_phone_asks_who_is_being_tested():
    async with clinic("", row("1", "PRICE, NORA"), row("2", "PRICE, OWEN")) as chat:
        await chat.say(f"I'm Nora Price, {PHONE}. Owen has a blood draw.")
        assert "Approve" not in buttons(chat)
        await chat.say(details("Owen Price"))
        assert chat.cards[-1].fields["Record"] == "2"


async def test_a_number_corrected_at_the_contact_button_is_taken():
    async with clinic(INIT) as chat:
        await chat.say("I am Jane Doe, 202-555-9999, born 14 March 1985")
        assert "share it" in (await chat.say(f"sorry, wrong number, it's {PHONE}"))[0]
        assert "isn't the number" not in str(await chat.say(OWN, own_contact=True))
        assert "Approve" in buttons(chat)


async def test_withheld_and_old_orders_are_left_out_without_a_trace():
    tests = ["Pregnancy test", "HIV1/2 Ab", "Beta-hCG", "Gonorrhea NAAT"]
    hidden = [row(test=test) for test in tests] + [row(test="Ferritin", ordered="14/03/2019")]
    told = []
    for rows in ([], hidden):
        async with clinic(INIT, row(test="Thyroid Stimulating Hormone"), *rows) as chat:
            await chat.say(details(born="14 March 1985"))
            await chat.say(OWN, own_contact=True)
            told.append(await chat.press("Approve"))
    assert told[0] == told[1]
    assert "Thyroid" in told[0][0]


@pytest.mark.parametrize("name", ["Jane Doe", "Doe Jane", "Jane Marie Doe"])
async def test_the_right_guess_among_many_accounts_pays_nothing(name):
    async with clinic('card = "reference"') as chat:
        for number in range(6):
            wrong = await chat.say(f"I am Jane Doe, 202-555-100{number}", user=f"u{number}")
        right = await chat.say(details(name), user="lucky")
        assert right == wrong or name == "Jane Marie Doe"
        assert "found your record" not in str(right)
        assert "Approve" not in buttons(chat)
        assert "guessing at that patient" in str(chat.cards)
        assert "Jane" not in str(chat.cards)
        await chat.say(details(), user="jane")
        await chat.advance(86401)
        assert "found your record" in (await chat.say(details(), user="later"))[0]


async def test_the_holder_of_the_phone_gets_in_despite_the_guessing():
    async with clinic() as chat:
        for number in range(6):
            await chat.say(f"I am Jane Doe, 202-555-100{number}", user=f"u{number}")
        await chat.say("My name is Jane Doe")
        assert "found your record" in (await chat.say(OWN, own_contact=True))[0]


async def test_a_flood_of_other_names_is_bounded_and_clears_no_count(monkeypatch):
    monkeypatch.setattr(guessing, "_MOST_KEPT", 6)
    names = ["Jane Doe"] * 5 + ["Al Poe", "Bo Roe", "Cy Coe", "Di Moe"]
    async with clinic() as chat:
        for number, name in enumerate(names):
            await chat.say(f"I am {name}, 202-555-1000", user=f"u{number}")
        assert len(chat.state["app:lab_misses"]) == 6
        assert "found your record" not in str(await chat.say(details()))


async def test_staff_who_take_over_after_a_miss_get_the_details_so_far():
    async with clinic() as chat:
        await chat.say("I am Jane Doe, 202-555-1000")
        await chat.say("let me speak to someone")
        assert {"Jane D.", "…1000"} <= set(chat.cards[-1].fields.values())


@pytest.mark.parametrize(("name", "near"), [("Luis Soto", True), ("Soto Ruiz", False)])
async def test_someone_may_go_by_their_middle_name(name, near):
    async with clinic("", row(name="SOTO RUIZ, JOSE LUIS")) as chat:
        await chat.say(details(name))
        assert ("the first name is left out" in str(chat.cards)) == near


@pytest.mark.parametrize(
    "hint", ["Bill will come at nine", "it is about the little one", "not for me though"]
)
async def test_any_hint_of_another_on_a_shared_phone_asks_who_is_being_tested(hint):
    async with clinic("", row("1", "PRICE, NORA"), row("2", "PRICE, WILLIAM")) as chat:
        await chat.say(f"{details('Nora Price')}; {hint}")
        assert buttons(chat) == ["I am", "Someone else"]


async def test_a_writer_who_has_named_the_patient_is_not_asked_for_them_again():
    async with clinic("", row("1", "PRICE, NORA"), row("2", "PRICE, OWEN")) as chat:
        await chat.say(f"Nora Price here. Owen has a blood draw. {PHONE}")
        await chat.say("Owen Price")
        await chat.press("Someone else")
        await chat.say("Nora Price")
        assert chat.cards[-1].fields["Record"] == "2"
        assert "Nora P." in chat.cards[-1].fields["Written by"]


async def test_mentioning_a_relative_does_not_make_a_carer():
    async with clinic() as chat:
        await chat.say(f"It's for me, not my daughter. {details()}")
        await chat.press("I am")
        assert "Written by" not in chat.cards[-1].fields
        assert "your own name" not in str(chat.messages)


async def test_a_carer_who_says_yes_is_still_a_carer():
    async with clinic() as chat:
        for text in ("It's for my mother", details("Joan Roe"), "Mary Poe", "Jane Doe", "yes"):
            await chat.say(text)
        assert chat.cards[-1].fields["Written by"] == "Mary P., for their parent"


async def test_the_second_miss_offers_a_person_who_gets_the_details():
    async with clinic() as chat:
        await chat.say("I am Jane Doe, 202-555-1000")
        assert not buttons(chat)
        await chat.say("I am Jane Doe, 202-555-1001")
        await chat.press("Ask our staff")
        assert {"Jane D.", "…1001"} <= set(chat.cards[-1].fields.values())


@pytest.mark.parametrize("presses", [True, False])
async def test_the_offer_of_a_person_can_be_passed_over(presses):
    async with clinic() as chat:
        for number in range(2):
            await chat.say(f"I am Jane Doe, 202-555-100{number}")
        if presses:
            await chat.press("Try again")
        assert "found your record" in (await chat.say(details()))[0]


async def test_a_father_can_write_for_the_son_who_has_his_name():
    async with clinic("", FATHER, SON) as chat:
        await chat.say(f"It's for my son Paul Nolan Jr, {PHONE}")
        await chat.say("Paul Nolan")
        assert chat.cards[-1].fields["Record"] == "2"


async def test_a_writer_with_the_patients_very_name_reaches_staff_and_no_loop():
    async with clinic() as chat:
        await chat.say(f"It's for my mother Jane Doe, {PHONE}")
        await chat.say("Jane Doe")
        await chat.press("Someone else")
        await chat.say(details())
        await chat.press("Someone else")
        assert "the same name for both" in str(chat.cards[-1].fields)


async def test_a_card_that_may_not_name_the_patient_gives_their_record_once():
    async with clinic('card = "reference"', row("004217")) as chat:
        await chat.say(details())
        await chat.press("Approve")
        await chat.say("I have chest pain")
        assert chat.cards[1].fields["From"] == "A patient, 004217 (test user user)"


async def test_fifty_accounts_guessing_at_one_name_raise_one_card():
    async with clinic() as chat:
        for number in range(50):
            await chat.say(f"I am Jane Doe, 202-555-10{number:02}", user=f"u{number}")
        assert [card.title[:10] for card in chat.cards] == ["5 accounts"]
