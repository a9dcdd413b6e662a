"""Choosing a lesson by mouse, keyboard and clicker."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from gradviz.files.lessons import list_lessons
from tests.dialogs import Button, answering, button, enter, keys

LESSONS = list_lessons()


def pressing(*names):
    def answer(dialog):
        for name in names:
            QTest.keySequence(dialog.windowHandle(), name)

    return answer


def open_lesson(app):
    return app.session.editor.document.lesson


def test_a_click_on_a_card_begins_its_lesson(app):
    def click_the_last(gallery):
        cards = gallery.cards
        card = cards.visualItemRect(cards.item(len(LESSONS) - 1))
        assert cards.viewport().rect().contains(card), "every lesson is in sight at 1280x720"
        app.push(cards.viewport(), card.center().toTuple())
        assert gallery.summary.text() == LESSONS[-1].summary
        app.let_go(cards.viewport(), card.center().toTuple())

    answering(app, lambda: app.click(app.control("Lessons")), click_the_last)
    assert open_lesson(app) == LESSONS[-1].title


def test_arrow_keys_choose_and_return_begins(app):
    answering(app, keys(app, "Ctrl+G"), pressing("Down", "Right", "Return"))
    assert open_lesson(app) == LESSONS[6].title


def test_a_clicker_goes_on_to_the_next_lesson_or_back(lesson):
    lesson.press("PgDown", "PgDown", "PgDown").arrive()
    answering(lesson, keys(lesson, "PgDown"), pressing("PgUp"))
    assert (open_lesson(lesson), lesson.session.editor.state.place) == (LESSONS[0].title, 3)
    answering(lesson, keys(lesson, "PgDown"), pressing("PgDown"))
    assert (open_lesson(lesson), lesson.session.editor.state.place) == (LESSONS[1].title, 0)


def test_it_asks_before_losing_work(app):
    app.type_into("Rate η", "0.02")
    answering(app, keys(app, "Ctrl+G"), enter, button(Button.Cancel))
    assert open_lesson(app) is None and app.session.experiment.runs[0].rate == 0.02


def test_each_card_is_named_and_described_for_screen_readers(app):
    def read(gallery):
        items = [app.control("Lessons", gallery).item(row) for row in range(len(LESSONS))]
        spoken = [(item.text(), item.data(Qt.ItemDataRole.AccessibleDescriptionRole)) for item in items]
        assert spoken == [(lesson.title, lesson.summary) for lesson in LESSONS]
        app.click(app.control("Close", gallery))

    answering(app, keys(app, "Ctrl+G"), read)
    assert open_lesson(app) is None


def test_each_lesson_has_a_small_thumbnail_of_its_own(qapp):
    pictures = {lesson.thumbnail() for lesson in LESSONS}
    assert len(pictures) == len(LESSONS) and max(map(len, pictures)) < 100_000
    assert {QImage.fromData(picture).size().toTuple() for picture in pictures} == {(416, 234)}
