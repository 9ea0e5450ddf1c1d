from tests.organizers.conftest import idle_hall, start

__all__ = ["idle_hall", "start"]
