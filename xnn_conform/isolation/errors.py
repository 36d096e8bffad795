"""Failures that are not the backend's."""


class WorkerError(Exception):
    """The worker could not start, was lost, or met a limit of this machine. No case is to blame."""


def why_stopped(error: KeyboardInterrupt | WorkerError) -> str:
    """Completes the sentence "The run is partial: ..."."""
    return str(error) or "it was interrupted"
