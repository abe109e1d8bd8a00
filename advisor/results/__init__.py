"""What each job finds, as frozen and typed values. The JSON and the pages are made from these."""
