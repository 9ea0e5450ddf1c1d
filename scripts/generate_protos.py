"""Generate src/turnhall/v1 from proto/. With --check, only report whether it is fresh."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
GENERATED = ROOT / "src/turnhall/v1"
TOOLS = Path(sys.executable).parent


def generate() -> dict[str, bytes]:
    protos = sorted(ROOT.glob("proto/turnhall/v1/*.proto"))
    services = [proto for proto in protos if "\nservice " in proto.read_text(encoding="utf-8")]
    with tempfile.TemporaryDirectory() as out:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}"]
        for plugin in ("mypy", "mypy_grpc"):
            protoc.append(f"--plugin=protoc-gen-{plugin}={TOOLS / f'protoc-gen-{plugin}'}")
        messages = [f"--python_out={out}", f"--mypy_out=quiet:{out}"]
        stubs = [f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}"]
        subprocess.run([*protoc, *messages, *protos], check=True)
        subprocess.run([*protoc, *stubs, *services], check=True)
        return {path.name: path.read_bytes() for path in Path(out).glob("turnhall/v1/*")}


def main() -> int:
    fresh = generate()
    present = {path.name: path.read_bytes() for path in GENERATED.glob("*_pb2*")}
    stale = sorted(name for name in fresh | present if fresh.get(name) != present.get(name))
    if "--check" in sys.argv:
        if stale:
            print(f"Stale generated code: {', '.join(stale)}. Run `make proto`.", file=sys.stderr)
        return bool(stale)
    for name in stale:
        if name in fresh:
            (GENERATED / name).write_bytes(fresh[name])
        else:
            (GENERATED / name).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
