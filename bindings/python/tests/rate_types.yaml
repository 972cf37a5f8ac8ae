description: An invented mechanism with every kind of rate and thermo that the reader takes.
units: {length: cm, quantity: mol, activation-energy: cal/mol}

phases:
- name: gas
  thermo: ideal-gas
  elements: [H, O, Ar]
  species: [H2, H, O2, O, OH, HO2, H2O, AR]
  kinetics: gas

species:
- name: H2
  composition: {H: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1000, 5000]
    data:
    - [3.3, 5.0e-4, -2.0e-7, 1.0e-10, -1.0e-14, -1000.0, -3.2]
    - [3.2, 6.0e-4, -2.0e-7, 1.0e-10, -1.0e-14, -950.0, -2.6092]
- name: H
  composition: {H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data:
    - [2.5, 0, 0, 0, 0, 25500.0, -0.45]
- name: O2
  composition: {O: 2}
  thermo:
    model: NASA9
    temperature-ranges: [200, 900, 2000, 6000]
    data:
    - [-3.0e+4, 200.0, 3.0, 1.0e-3, -1.0e-7, 1.0e-11, -1.0e-15, -2200.0, 7.5]
    - [-3.0e+4, 200.0, 3.09, 9.0e-4, -1.0e-7, 1.0e-11, -1.0e-15, -2240.5, 6.9778]
    - [-3.0e+4, 200.0, 3.49, 7.0e-4, -1.0e-7, 1.0e-11, -1.0e-15, -2640.5, 4.3374]
- name: O
  composition: {O: 1}
  thermo:
    model: NASA9
    temperature-ranges: [200, 6000]
    data:
    - [1.0e+4, 0, 2.5, 0, 0, 0, 0, 29200.0, 5.0]
- name: OH
  composition: {O: 1, H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1200, 5000]
    data:
    - [3.5, 2.0e-4, 0, 0, 0, 3600.0, 2.0]
    - [3.38, 3.0e-4, 0, 0, 0, 3672.0, 2.7308]
- name: HO2
  composition: {O: 2, H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data:
    - [4.0, 2.0e-3, -4.0e-7, 2.0e-11, 0, 200.0, 4.0]
- name: H2O
  composition: {O: 1, H: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data:
    - [3.4, 1.8e-3, -2.0e-7, 0, 0, -30200.0, 2.8]
- name: AR
  composition: {Ar: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data:
    - [2.5, 0, 0, 0, 0, -745.0, 4.4]

reactions:
- equation: H + O2 <=> O + OH
  rate-constant: {A: 3.0e+16, b: -0.7, Ea: 17000}
- equation: O + H2 <=> H + OH
  rate-constant: {A: 4.0e+4, b: 2.7, Ea: 6000}
  duplicate: true
- equation: O + H2 <=> H + OH
  rate-constant: {A: -1.0e+5, b: 2, Ea: 9000}
  negative-A: true
  duplicate: true
- equation: OH + H2 <=> H + H2O
  rate-constant: {A: 2.0e+8, b: 1.5, Ea: 3400}
- equation: H2 + O2 => H + HO2
  rate-constant: {A: 1.0e+14, b: 0, Ea: 56000}
- equation: 2 O + M <=> O2 + M
  rate-constant: {A: 1.0e+17, b: -1, Ea: 0}
  efficiencies: {H2O: 15, AR: 0}
- equation: 2 H + H2 <=> 2 H2
  rate-constant: {A: 9.0e+16, b: -0.6, Ea: 0}
- equation: H + OH (+M) <=> H2O (+M)
  type: falloff
  low-P-rate-constant: {A: 2.0e+22, b: -2, Ea: 0}
  high-P-rate-constant: {A: 3.0e+13, b: 0.2, Ea: -100}
  efficiencies: {H2O: 4}
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 6.0e+20, b: -1.7, Ea: 500}
  high-P-rate-constant: {A: 5.0e+12, b: 0.4, Ea: 0}
  Troe: {A: 0.5, T3: 1.0e-30, T1: 1.0e+30}
  efficiencies: {H2O: 14, AR: 0.7}
- equation: O + OH (+AR) <=> HO2 (+AR)
  type: falloff
  low-P-rate-constant: {A: 1.0e+17, b: -0.5, Ea: 0}
  high-P-rate-constant: {A: 1.0e+13, b: 0, Ea: 0}
  Troe: {A: 0.7, T3: 90, T1: 1800, T2: 5000}
- equation: O + H (+M) <=> OH (+M)
  type: falloff
  low-P-rate-constant: {A: 5.0e+17, b: -1, Ea: 0}
  high-P-rate-constant: {A: 1.0e+13, b: 0, Ea: 0}
  SRI: {A: 0.5, B: 800, C: 1000, D: 1.1, E: 0.05}
- equation: 2 OH (+M) <=> O + H2O (+M)
  type: chemically-activated
  low-P-rate-constant: {A: 4.0e+4, b: 2.4, Ea: -2000}
  high-P-rate-constant: {A: 1.0e+8, b: 0, Ea: 0}
  SRI: {A: 0.4, B: 500, C: 900}
- equation: H + HO2 <=> 2 OH
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.1 atm, A: 8.0e+13, b: 0, Ea: 600}
  - {P: 1 atm, A: 9.0e+13, b: 0, Ea: 700}
  - {P: 1 atm, A: -1.0e+12, b: 0.1, Ea: 900}
  - {P: 10 atm, A: 4.0e+12, b: 0.3, Ea: 300}
- equation: OH + HO2 <=> O2 + H2O
  type: Chebyshev
  temperature-range: [250, 3500]
  pressure-range: [0.005 atm, 200 atm]
  data:
  - [13.0, -0.3, -0.05]
  - [0.4, 0.2, 0.02]
  - [0.1, 0.04, -0.01]
  - [-0.02, 0.01, 0.003]
- equation: H2 + 0.5 O2 => H2O
  rate-constant: {A: 1.0e+10, b: 0, Ea: 40000}
  orders: {H2: 0.8, O2: 1.5, AR: -0.2}
  negative-orders: true
  nonreactant-orders: true
- equation: HO2 <=> OH + 0.5 O2
  rate-constant: {A: 1.0e+9, b: 0, Ea: 40000}
