"""The checks that `sidecar doctor` makes, a file for each subject."""
