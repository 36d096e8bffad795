"""XNNPACK behind the runner: a small C program that makes calls sent to it as data, on this machine or another."""
