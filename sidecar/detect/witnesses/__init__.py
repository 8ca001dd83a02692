"""What the gate asks about a proposal. Each file is one kind of evidence."""
