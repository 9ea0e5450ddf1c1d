"""The lines that an edit of a tournament returns for its audit log."""

from turnhall_services.store.documents import (
    AuditEntry,
)

Audit = list[AuditEntry]
"""The store saves an edit only if it returns some lines."""


def audited(user: str, action: str, detail: str = "") -> Audit:
    """The store fills in the time."""
    return [AuditEntry(0, user, action, detail)]
