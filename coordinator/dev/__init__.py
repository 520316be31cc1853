"""What starts, demonstrates and tests the product. Only this package also imports providers."""
