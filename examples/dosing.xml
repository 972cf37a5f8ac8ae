<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
  <model id="dosing" name="Repeated tablets with saturable elimination, in mg, litres and hours">
    <listOfCompartments>
      <compartment id="gut" size="1" constant="true"/>
      <compartment id="plasma" constant="true"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="tablet" compartment="gut" initialAmount="0" hasOnlySubstanceUnits="true"
               boundaryCondition="false" constant="false"/>
      <species id="drug" compartment="plasma" initialConcentration="0" hasOnlySubstanceUnits="false"
               boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="weight" value="70" constant="true"/>
      <parameter id="dose" value="150" constant="true"/>
      <parameter id="interval" value="12" constant="true"/>
      <parameter id="next_dose" value="0" constant="false"/>
      <parameter id="vmax" constant="true"/>
      <parameter id="km" value="4" constant="true"/>
    </listOfParameters>
    <listOfInitialAssignments>
      <initialAssignment symbol="plasma">
        <math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><cn>0.6</cn><ci>weight</ci></apply>
        </math>
      </initialAssignment>
      <initialAssignment symbol="vmax">
        <math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><times/><cn>0.3</cn><ci>weight</ci></apply>
        </math>
      </initialAssignment>
    </listOfInitialAssignments>
    <listOfReactions>
      <reaction id="absorption" reversible="false">
        <listOfReactants>
          <speciesReference species="tablet" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="drug" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>k</ci><ci>tablet</ci></apply>
          </math>
          <listOfLocalParameters>
            <localParameter id="k" value="0.8"/>
          </listOfLocalParameters>
        </kineticLaw>
      </reaction>
      <reaction id="elimination" reversible="false">
        <listOfReactants>
          <speciesReference species="drug" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><divide/>
              <apply><times/><ci>vmax</ci><ci>drug</ci></apply>
              <apply><plus/><ci>km</ci><ci>drug</ci></apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
    <listOfEvents>
      <event id="take_tablet" useValuesFromTriggerTime="true">
        <trigger initialValue="false" persistent="true">
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><geq/>
              <csymbol encoding="text" definitionURL="http://www.sbml.org/sbml/symbols/time">time</csymbol>
              <ci>next_dose</ci>
            </apply>
          </math>
        </trigger>
        <listOfEventAssignments>
          <eventAssignment variable="tablet">
            <math xmlns="http://www.w3.org/1998/Math/MathML">
              <apply><plus/><ci>tablet</ci><ci>dose</ci></apply>
            </math>
          </eventAssignment>
          <eventAssignment variable="next_dose">
            <math xmlns="http://www.w3.org/1998/Math/MathML">
              <apply><plus/><ci>next_dose</ci><ci>interval</ci></apply>
            </math>
          </eventAssignment>
        </listOfEventAssignments>
      </event>
    </listOfEvents>
  </model>
</sbml>
