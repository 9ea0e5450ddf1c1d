"""What runs bots: the Celery app, the match runner, the sandbox and builds."""
