"""What the library's errors become."""


class DeviceError(RuntimeError, ValueError):
    """A device is missing, or its driver failed."""

    __module__ = "sparsum"


class FileError(OSError, ValueError):
    """A file cannot be opened, read or written."""

    __module__ = "sparsum"


class MissingFileError(FileError, FileNotFoundError):
    """Callers catch it as either of its bases."""


# The extension looks them up here, in the order of C++'s `ErrorKind`.
BY_KIND = (ValueError, TypeError, IndexError, MemoryError, DeviceError, FileError)
