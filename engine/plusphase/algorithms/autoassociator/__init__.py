"""The recurrent autoassociator."""
