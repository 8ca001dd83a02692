"""Measuring detection against labels or chapters."""
