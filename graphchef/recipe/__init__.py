"""The recipe: its trees and tests, running it, its words and its JSON format."""
