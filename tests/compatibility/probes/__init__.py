"""Each probe uses one public interface, and returns facts about it. See ../frozen.py.

What they found in a release is frozen, so a probe must go on asking the same questions.
"""
