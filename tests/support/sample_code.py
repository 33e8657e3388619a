"""A small project whose files have distinct purposes."""

FILES = {
    "shop/client.py": '''import random
import time


def backoff_delay(attempt, base=0.5, cap=30.0):
    """Exponential backoff with full jitter."""
    return random.uniform(0, min(cap, base * 2**attempt))


class Client:
    """Talks to the inventory service."""

    def send_with_retry(self, request, attempts=5):
        """Retry a failed request, with backoff between attempts."""
        for attempt in range(attempts):
            try:
                return self.transport.send(request)
            except OSError:
                time.sleep(backoff_delay(attempt))

    def close(self):
        self.transport.shutdown()
''',
    "shop/auth.py": """import hashlib


def hash_password(password, salt):
    return hashlib.scrypt(password.encode(), salt=salt, n=16384, r=8, p=1)


def verify_password(password, salt, expected):
    return hash_password(password, salt) == expected
""",
    "web/cart.js": """// Sum of all prices in the cart, with tax.
export function cartTotal(items, taxRate) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0) * (1 + taxRate);
}

export function resizeThumbnail(image, width, height) {
  return image.scale(width, height).crop(width, height);
}
""",
    "tests/test_client.py": """from shop.client import backoff_delay


def test_retry_backoff():
    assert backoff_delay(50) <= 30
""",
    "README.md": "# Shop\n\n## Deploying\n\nPush the container to the staging cluster.\n",
}
