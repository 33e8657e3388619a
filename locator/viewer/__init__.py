"""The web application behind `locator view` and `locator serve`."""
