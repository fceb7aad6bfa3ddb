from graphchef_cli.main import main

raise SystemExit(main())
