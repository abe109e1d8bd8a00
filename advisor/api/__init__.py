"""One function a job, with its typed result. The commands only parse, call these and print."""
