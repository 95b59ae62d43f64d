"""A browser tab on the console, which also watches how the console behaves."""

from playwright.async_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
WIDE = {"width": 1280, "height": 720}


class Tab:
    def __init__(self, service, page, workspace):
        self.service, self.page, self.workspace = service, page, workspace
        self.main = page.get_by_role("main")
        self.title = page.get_by_role("heading", level=1)
        self.requests, self._faults = [], []
        self._listeners = {
            "request": lambda request: self.requests.append(request),
            "pageerror": lambda error: self._faults.append(error),
            "console": self._hear,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    async def leave(self):
        """Make the tab ready for the next test, which is quicker than opening another."""
        if await self.button("Sign out").is_visible():
            await self.button("Sign out").dispatch_event("click")
        await self.page.unroute_all()
        await self.page.set_viewport_size(WIDE)
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    def _hear(self, message):
        # Chromium logs every 4xx as an error. A breach of the security policy arrives here too.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._faults.append(message.text)

    def check_conduct(self):
        """What holds on every page, whichever test was run."""
        assert self._faults == []
        for request in self.requests:
            assert request.url.startswith(self.service.url)
            assert "ow_" not in request.url
            assert request.method == "GET" or request.headers["idempotency-key"]

    async def client(self, *scopes, **options):
        return await self.service.client(*scopes, workspace=self.workspace, **options)

    async def entries(self, type):
        return await self.service.entries(type, self.workspace)

    async def create(self, path="/leads", **fields):
        response = await self.api.post(path, json=fields)
        return response.raise_for_status().json()["data"]["id"]

    async def open(self, route="/", client=None):
        await self.page.goto(f"{self.service.url}/console#{route}")
        await self.sign_in((client or self.api).token)
        await expect(self.page.get_by_role("banner")).to_be_visible()

    async def sign_in(self, token):
        await self.page.get_by_label("Token", exact=True).fill(token)
        await self.page.keyboard.press("Enter")

    async def go(self, route):
        await self.page.evaluate("route => location.hash = route", route)

    async def search(self, text):
        await self.page.get_by_role("searchbox").fill(text)
        await self.page.keyboard.press("Enter")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    async def press(self, *names):
        for name in names:
            await self.button(name).click()

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def fact(self, name):
        return self.main.locator(f'dt:text-is("{name}") + dd').first

    async def shows(self, *texts):
        for text in texts:
            await expect(self.main).to_contain_text(text)

    async def is_in_state(self, state):
        await expect(self.main.locator(".heading .badge").first).to_have_text(state)
