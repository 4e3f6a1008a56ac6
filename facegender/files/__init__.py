"""Reading and writing what every stage stores."""
