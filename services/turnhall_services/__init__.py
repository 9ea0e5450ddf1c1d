"""The servers of a hall: referee, coordinator and web site."""
