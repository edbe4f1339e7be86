"""An approval gate for AI agents' tool calls."""

from callgate._decision import Decision, Offer, Part
from callgate._gate import Approver, AsyncGate, Gate, GateError

__all__ = ["Approver", "AsyncGate", "Decision", "Gate", "GateError", "Offer", "Part"]
