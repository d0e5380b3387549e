"""Tables of Chuengsatiansup's chapter 5, corrected. The tests put the misprints back."""

LEFT_TO_RIGHT = """
use shortw
plan thesis:
    pattern SMNASMMNAASMNAMANAAAANMMAAANA, SMNASMMNAASMNAMANAAAANMMAAANAM
    Q in jacobian
    P in affine
    operation doubling: Q = 2*Q
        runs 1
    operation addition: Q = Q + P
        runs 1/3
        after doubling

table doubling:  # Table 5.2
    phase 1
    {doubling}
    leave T1 = X_Q, T2 = Y_Q, T3 = Z_Q

table doubling:  # Table 5.2
    phase 2
    {doubling}
    T6 = y_P*T3
    leave T1 = X_Q, T2 = Y_Q, T3 = Z_Q, T6 = y_P*Z_Q

table addition:  # Table 5.3
    phase 1
    load T1 ← X_Q, T2 ← Y_Q, T3 ← Z_Q, T4 ← x_P, T5 ← y_P, T6 ← y_P*Z_Q
    T7 = T3^2; T4 = T4*T7; T1 = -T1; T4 = T1 + T4; T8 = T4^2; T3 = T3*T4; T6 = T6*T7
    T2 = -T2; T6 = T2 + T6; ⋆; T7 = T6^2; T1 = T1*T8; T8 = -T8; T7 = T1 + T7; T8 = T4*T8
    T7 = T7 + T8; ⋆; T7 = T1 + T7; T1 = T1 + T7; ⋆; ⋆; T1 = -T1; T5 = T1*T6; T8 = T2*T8; ⋆; ⋆
    ⋆; T8 = -T8; T2 = T5 + T8
    leave T7 = X_Q, T2 = Y_Q, T3 = Z_Q

table addition:  # Table 5.4
    phase 2
    load T1 ← X_Q, T2 ← Y_Q, T3 ← Z_Q, T4 ← x_P, T5 ← y_P
    T6 = T3^2; T4 = T4*T6; T1 = -T1; T4 = T1 + T4; T7 = T4^2; T6 = T3*T6; T5 = T5*T6
    T2 = -T2; T5 = T2 + T5; ⋆; T6 = T5^2; T1 = T1*T7; T7 = -T7; T6 = T1 + T6; T7 = T4*T7
    T6 = T6 + T7; ⋆; T6 = T1 + T6; T1 = T1 + T6; ⋆; ⋆; T1 = -T1; T5 = T1*T5; T2 = T2*T7; ⋆; ⋆
    ⋆; T2 = -T2; T2 = T2 + T5; T3 = T3*T4
    leave T6 = X_Q, T2 = Y_Q, T3 = Z_Q
""".format(
    doubling="""load T1 ← X_Q, T2 ← Y_Q, T3 ← Z_Q
    T4 = T1^2; T5 = T2^2; ⋆; T6 = T4 + T4; T7 = T3^2; T7 = T7*T7; T7 = a*T7; ⋆; T4 = T4 + T6
    T4 = T4 + T7; T6 = T4^2; T7 = T1*T5; ⋆; T7 = T7 + T7; T3 = T2*T3; T7 = T7 + T7; T7 = -T7
    T3 = T3 + T3; T1 = T7 + T7; T1 = T1 + T6; T6 = T1 + T7; T6 = -T6; T5 = T5^2; T4 = T4*T6
    T5 = T5 + T5; T5 = T5 + T5; T5 = T5 + T5; T5 = -T5; T2 = T4 + T5"""
)

TRIPLING = """
use shortw
plan thesis:
    pattern S-A-N-A-M-A-A
    Q in jacobian
    assume a = -3
    operation tripling: Q = 3*Q
        runs 0.63

table tripling:  # Table 5.11, with the block that it shares with the next tripling
    load T1 = X_Q, T2 = Y_Q, T3 = Z_Q
    T4 = T3^2; T5 = T1 + T4; T6 = -T4; T7 = T1 + T6; dummy; T2 = T2 + T2; dummy
    T8 = T2^2; T9 = T8 + T8; T3 = -T3; T10 = T8 + T9; T5 = T5*T7; T7 = T5 + T5; T5 = T5 + T7
    T7 = T5^2; T2 = T2 + T2; T10 = -T10; T2 = T2 + T2; T10 = T1*T10; T10 = T7 + T10; dummy
    T6 = T10^2; T7 = T6 + T7; T11 = -T10; T4 = T4 + T6; T12 = T6*T10; T3 = T3 + T10; T5 = T5 + T10
    T5 = T5^2; T1 = T1 + T1; T7 = -T7; T1 = T1 + T1; T1 = T1*T6; T5 = T5 + T7; dummy
    T8 = T8^2; T6 = T5 + T8; T7 = -T6; T9 = T9 + T9; T9 = T6*T9; T1 = T1 + T9; dummy
    T3 = T3^2; T6 = T6 + T8; T4 = -T4; T3 = T3 + T4; T6 = T6*T7; T6 = T6 + T12; dummy
    T4 = T3^2; T5 = T1 + T4; T8 = -T4; T7 = T1 + T8; T2 = T2*T6; T9 = T2 + T2; dummy
    leave T1 = X_Q, T2 = Y_Q, T3 = Z_Q, T5 = X_Q + Z_Q^2, T7 = X_Q - Z_Q^2, T9 = 2*Y_Q
"""


def misprinted(text, right, wrong):
    assert right in text
    return text.replace(right, wrong)
