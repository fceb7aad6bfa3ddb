"""Why a recipe gave an instance its class: importances, and the exact trace."""
