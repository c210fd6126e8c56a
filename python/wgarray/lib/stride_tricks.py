"""Views of overlapping windows."""

from .._views import sliding_window_view

__all__ = ["sliding_window_view"]
