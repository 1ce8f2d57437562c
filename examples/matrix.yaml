version: 1
kubernetes: "1.34"
scenarios: [install, uninstall]
addons:
  greeter:
    chart: ./chart
    values: {greeting: ahoy}
