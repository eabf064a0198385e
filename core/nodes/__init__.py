"""The node kinds. All implement `base.Node`, so they nest freely."""
