"""What a workflow engine needs: checked settings, the stages that they call for, and their jobs."""
