"""What is particular to S3 as a file store."""

from typing import Any

from turnhall.runtime.limits import limit

PROTOCOLS = ("s3://", "s3a://")

_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_CAUSES = {
    "SignatureDoesNotMatch": "it refuses the secret key. Check AWS_SECRET_ACCESS_KEY",
    "InvalidAccessKeyId": "it doesn't know the access key. Check AWS_ACCESS_KEY_ID",
    "AccessDenied": f"access is denied. Check the bucket's policy, and {_KEYS}",
    # The answer to a HEAD request has no body, and so no more than its status.
    "403": f"access is denied. Check the bucket's policy, and {_KEYS}",
    "NoSuchBucket": "there is no such bucket. Create it, or check TURNHALL_FILES",
}


# If one is collected on a server's event loop, s3fs closes it there, and fails.
_kept_systems: list[Any] = []


def set_up(system: Any) -> None:
    """By default a request is tried 25 times, and one that hangs lasts for over six minutes."""
    _kept_systems.append(system)
    # So that a second try can fit in the limit.
    timeout_s = limit("file_store_seconds") / 2
    system.retries = 2
    system.config_kwargs = {
        "connect_timeout": timeout_s,
        "read_timeout": timeout_s,
        "retries": {"mode": "standard", "total_max_attempts": 2},
        "max_pool_connections": 32,
    } | system.config_kwargs


def check_bucket(system: Any, root: str) -> None:
    """s3fs's own checks take any failure for a missing bucket."""
    bucket, _, prefix = root.partition("/")
    try:
        system.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix and f"{prefix}/", MaxKeys=1)
    except FileNotFoundError as error:
        raise OSError(cause(error) or str(error)) from None


def cause(error: BaseException) -> str:
    """In plain words; empty unless it is S3's refusal of our settings."""
    if type(error).__name__ == "NoCredentialsError":
        return f"there are no credentials. Set {_KEYS}"
    response = getattr(error.__cause__, "response", None)
    code = response.get("Error", {}).get("Code") if isinstance(response, dict) else ""
    return _CAUSES.get(code, "")
