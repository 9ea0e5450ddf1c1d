"""What a game leaves behind: records, sheets and GCG files, written, refereed and analysed."""
