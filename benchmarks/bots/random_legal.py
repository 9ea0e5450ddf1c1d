import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print(random.choice(message["turn"]["legal"]), flush=True)
