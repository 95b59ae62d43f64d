"""A typed method for each operation that Onceward ships with, under the operation's name."""

from onceward.client.approvals import Approvals
from onceward.client.history import History
from onceward.client.jobs import Jobs
from onceward.client.leads import Leads
from onceward.client.money import Money


class Operations(Leads, Money, Approvals, History, Jobs):
    pass
