"""Using the site with the keyboard alone, in either language, with axe looking on."""

from axe_playwright_python.sync_playwright import Axe
from django.utils import translation
from playwright.sync_api import expect

# Ignores the presses that are left over once the control has the focus, until asked if it has.
_HOLD_ON_ARRIVAL = """control => {
    const hasFocus = () => control === document.activeElement;
    const hold = press => hasFocus() && press.preventDefault();
    addEventListener("keydown", hold, true);
    return () => hasFocus() && !removeEventListener("keydown", hold, true);
}"""


class Visitor:
    """Names controls by their English text, which it translates as the site does."""

    def __init__(self, page, site, language):
        self.page, self.site, self.language = page, site, language

    def words(self, english, context=None, **values):
        with translation.override(self.language):
            text = (
                translation.pgettext(context, english) if context else translation.gettext(english)
            )
        assert self.language == "en-gb" or text != english, english
        return text % values if values else text

    def sign_in(self, name, password):
        self.page.context.clear_cookies()
        self.page.goto(self.site.url)
        if self.language == "zh-hans":
            self.activate(self.page.get_by_role("button", name="简体中文"))
            expect(self.page.locator("html")).to_have_attribute("lang", "zh-hans")
        self.check_access()
        self.type_into(self.page.locator("[name=username]"), name)
        self.type_into(self.page.locator("[name=password]"), password)
        self.page.keyboard.press("Enter")
        self.page.locator("#sections").wait_for()

    def tab_to(self, control):
        """Fails if the keyboard cannot reach it."""
        control.wait_for()
        handle = control.element_handle()
        is_before = handle.evaluate("c => c.compareDocumentPosition(document.activeElement) === 4")
        # Several presses at a time, as Chromium would draw the page anew after each single one.
        keys = "+".join(["Shift"] * is_before + ["Tab"] * 8)
        arrived = handle.evaluate_handle(_HOLD_ON_ARRIVAL)
        for _ in range(50):
            if arrived.evaluate("arrived => arrived()"):
                return
            self.page.keyboard.press(keys)
        raise AssertionError(f"The keyboard does not reach {control}")

    def activate(self, control, key="Enter"):
        self.tab_to(control)
        self.page.keyboard.press(key)

    def control(self, role, english, within=None, **values):
        name = self.words(english, **values)
        return (within or self.page).get_by_role(role, name=name, exact=True).first

    def go(self, english, within=None, role="link", **values):
        """Follow a link or press a button, and wait for the page that it leads to."""
        with self.page.expect_navigation():
            self.activate(self.control(role, english, within, **values))

    def type_into(self, field, text):
        self.tab_to(field)
        self.page.keyboard.press("Control+A")
        self.page.keyboard.type(text)

    def fill(self, english, text):
        self.type_into(self._field(english), text)

    def choose(self, english, option):
        field = self._field(english)
        self.tab_to(field)
        self.page.keyboard.press("Home")
        for _ in range(field.locator("option").all_inner_texts().index(option)):
            self.page.keyboard.press("ArrowDown")

    def open_dialog(self, control):
        self.activate(control)
        self.page.locator("dialog[open] form").wait_for()
        self.check_access()

    def save_dialog(self, english, message, **values):
        self.activate(self.control("button", english, self.page.locator("dialog")))
        # Only a message will do: "Nothing is saved." on a student's page holds "Saved." too.
        self.page.get_by_role("status").filter(has_text=self.words(message, **values)).wait_for()
        self.page.wait_for_function("() => document.activeElement !== document.body")
        # Or the next wait for the same message would be over at once.
        self.page.locator("[role=status]").evaluate_all("all => all.forEach(each => each.remove())")

    def sees(self, english, **values):
        expect(self.page.get_by_text(self.words(english, **values)).first).to_be_visible(
            timeout=60_000
        )

    def check_access(self):
        found = Axe().run(self.page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"], self.page.url) for each in serious]

    def _field(self, english):
        dialog = self.page.locator("dialog[open]")
        within = dialog if dialog.count() else self.page
        return (
            within.get_by_label(self.words(english), exact=False)
            .and_(within.locator("input, select, textarea"))
            .first
        )
