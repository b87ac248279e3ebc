"""Text in any script, boxes and tables on A4 pages. It knows nothing of patrols."""
