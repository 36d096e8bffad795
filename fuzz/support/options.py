"""The options that several tools have."""

import os

import click

seed_option = click.option("--seed", type=int, default=0, show_default=True)
jobs_option = click.option("--jobs", type=click.IntRange(min=1), default=os.cpu_count(), help="Compilers at once.")
