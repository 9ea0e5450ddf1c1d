"""What the commands that hold tournaments share: entering, following and exporting."""
