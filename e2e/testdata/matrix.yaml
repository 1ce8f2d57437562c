version: 1
addons:
  mine:
    chart: ./chart
    variants:
      ha: {values: {replicas: 2}}
