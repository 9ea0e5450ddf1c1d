"""What a game leaves behind: records, sheets and its own files, written, refereed and analysed."""
