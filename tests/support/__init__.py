"""Reference implementations and input fixtures shared by the tests."""
