graph [
  node [
    id 0
    label "p201"
    age 25
    city "Bern"
    member "yes"
    party "blue"
  ]
  node [
    id 1
    label "p202"
    age 64
    city "Bern"
    member "no"
    party "green"
  ]
  node [
    id 2
    label "p203"
    age 50
    city "Sion"
    member "yes"
    party "green"
  ]
  node [
    id 3
    label "p204"
    age 22
    city "Sion"
    member "yes"
    party "green"
  ]
  node [
    id 4
    label "p205"
    age 73
    city "Sion"
    member "no"
    party "green"
  ]
  node [
    id 5
    label "p206"
    age 83
    city "Chur"
    member "no"
    party "blue"
  ]
  node [
    id 6
    label "p207"
    age 82
    city "Chur"
    member "yes"
    party "blue"
  ]
  node [
    id 7
    label "p208"
    age 21
    city "Chur"
    member "no"
    party "green"
  ]
  node [
    id 8
    label "p209"
    age 58
    city "Chur"
    member "no"
    party "blue"
  ]
  node [
    id 9
    label "p210"
    age 85
    city "Bern"
    member "yes"
    party "blue"
  ]
  node [
    id 10
    label "p211"
    age 48
    city "Bern"
    member "yes"
    party "blue"
  ]
  node [
    id 11
    label "p212"
    age 40
    city "Chur"
    member "yes"
    party "blue"
  ]
  node [
    id 12
    label "p213"
    age 35
    city "Sion"
    member "no"
    party "blue"
  ]
  node [
    id 13
    label "p214"
    age 83
    city "Sion"
    member "yes"
    party "green"
  ]
  node [
    id 14
    label "p215"
    age 75
    city "Chur"
    member "no"
    party "blue"
  ]
  node [
    id 15
    label "p216"
    age 63
    city "Chur"
    member "no"
    party "green"
  ]
  node [
    id 16
    label "p217"
    age 38
    city "Chur"
    member "no"
    party "blue"
  ]
  node [
    id 17
    label "p218"
    age 85
    city "Bern"
    member "no"
    party "blue"
  ]
  node [
    id 18
    label "p219"
    age 53
    city "Chur"
    member "no"
    party "blue"
  ]
  node [
    id 19
    label "p220"
    age 76
    city "Chur"
    member "no"
    party "green"
  ]
  edge [
    source 0
    target 11
    kind "family"
  ]
  edge [
    source 0
    target 5
    kind "family"
  ]
  edge [
    source 0
    target 6
    kind "work"
  ]
  edge [
    source 1
    target 2
    kind "family"
  ]
  edge [
    source 1
    target 18
    kind "work"
  ]
  edge [
    source 1
    target 8
    kind "family"
  ]
  edge [
    source 1
    target 3
    kind "family"
  ]
  edge [
    source 2
    target 11
    kind "family"
  ]
  edge [
    source 2
    target 10
    kind "family"
  ]
  edge [
    source 4
    target 16
    kind "family"
  ]
  edge [
    source 5
    target 9
    kind "family"
  ]
  edge [
    source 5
    target 13
    kind "work"
  ]
  edge [
    source 5
    target 16
    kind "family"
  ]
  edge [
    source 5
    target 17
    kind "family"
  ]
  edge [
    source 5
    target 10
    kind "work"
  ]
  edge [
    source 5
    target 14
    kind "family"
  ]
  edge [
    source 6
    target 19
    kind "work"
  ]
  edge [
    source 6
    target 9
    kind "work"
  ]
  edge [
    source 7
    target 16
    kind "work"
  ]
  edge [
    source 7
    target 15
    kind "work"
  ]
  edge [
    source 8
    target 19
    kind "work"
  ]
  edge [
    source 8
    target 15
    kind "family"
  ]
  edge [
    source 8
    target 18
    kind "work"
  ]
  edge [
    source 9
    target 15
    kind "work"
  ]
  edge [
    source 9
    target 16
    kind "work"
  ]
  edge [
    source 10
    target 14
    kind "family"
  ]
  edge [
    source 11
    target 17
    kind "work"
  ]
  edge [
    source 11
    target 16
    kind "work"
  ]
  edge [
    source 11
    target 18
    kind "work"
  ]
  edge [
    source 11
    target 19
    kind "family"
  ]
  edge [
    source 12
    target 16
    kind "work"
  ]
  edge [
    source 12
    target 13
    kind "work"
  ]
  edge [
    source 12
    target 14
    kind "family"
  ]
  edge [
    source 13
    target 16
    kind "family"
  ]
  edge [
    source 13
    target 18
    kind "work"
  ]
  edge [
    source 14
    target 16
    kind "work"
  ]
  edge [
    source 14
    target 17
    kind "work"
  ]
  edge [
    source 15
    target 16
    kind "work"
  ]
  edge [
    source 16
    target 17
    kind "work"
  ]
  edge [
    source 16
    target 19
    kind "work"
  ]
]
