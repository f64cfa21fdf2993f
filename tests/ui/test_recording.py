import harness
harness.main()
