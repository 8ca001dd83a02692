"""Evidence of credits and intros, and the rule that weighs it."""
