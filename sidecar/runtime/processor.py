"""A processor that is too old for the libraries, as a virtual machine's default one often is."""

TOO_OLD = "one of its libraries needs instructions that this processor lacks."
PROCESSOR_FIX = (
    'In a virtual machine, set the processor type to "host" or "x86-64-v2" in place of "kvm64" or "qemu64", '
    "then stop and start the machine. Otherwise run the sidecar on a newer computer."
)


def numpy_refused(error_text: str) -> bool:
    """NumPy checks the processor as it is imported, and raises a plain RuntimeError."""
    return "NumPy was built with baseline optimizations" in error_text
