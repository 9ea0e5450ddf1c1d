"""A turn whose clock counts processor time, so that other load doesn't change a bot's moves."""

import time

from turnhall.sdk import Turn


class ProcessorTurn(Turn):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._started = time.process_time()

    def used_ms(self):
        return (time.process_time() - self._started) * 1000

    def time_left_ms(self):
        return self.time_ms - self.used_ms()
