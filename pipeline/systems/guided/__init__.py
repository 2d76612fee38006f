"""PAGE, told which facts matter and whether the answer is yes or no."""
