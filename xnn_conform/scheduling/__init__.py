"""Cutting a run into tasks, and handing them to the processes that test them."""
